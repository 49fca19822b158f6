"""What people decide, as the journal keeps it: decisions on proposals, and reviews."""
