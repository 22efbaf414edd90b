"""Where poses come from: files, cameras, videos and feeds."""
