"""Reports as text and as files for other programs."""
