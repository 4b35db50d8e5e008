"""What people and programs read: derivations here, and findings in `findings`, a file a format."""
