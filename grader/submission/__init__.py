"""Files in, a Submission out. Whatever is wrong with a file is data, not an error."""
