"""What an image or an object file shows without being run."""
