"""Models of the chip's peripherals."""
