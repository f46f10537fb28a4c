"""What learners are built from: base classes and kernels."""
