"""What outlives every process: the database, its queues, and the stored files."""
