// The four screens.

import { connect } from "./connect.js";
import { review } from "./review.js";
import { teach } from "./teach.js";
import { tryOut } from "./try.js";

/** @type {Record<TabName, Tab>} */
export const TABS = { teach, try: tryOut, review, connect };
