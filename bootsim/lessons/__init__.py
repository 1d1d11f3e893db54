"""The lessons of `bootsim demo`. Their text, sources and images are data, in firmware_samples/lessons."""
