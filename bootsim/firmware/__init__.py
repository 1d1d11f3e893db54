"""What the ELF file says: sections, symbols, initializer tables and debug info."""
