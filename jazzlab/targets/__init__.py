"""The processors that Jasmin compiles for, and the descriptors of their instructions."""
