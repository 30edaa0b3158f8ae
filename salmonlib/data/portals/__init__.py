"""What a folder of downloads holds, and the study file for it."""
