"""The process pool that reads pages, and the store that keeps them."""
