"""What every layer needs: errors, file locations, the cache and the workers."""
