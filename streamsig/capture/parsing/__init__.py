"""What the file formats share: their common output, and text, tables, clocks, axes and joint names."""
