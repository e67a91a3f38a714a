"""What makes a partition different, after Alhoniemi and Simula."""
