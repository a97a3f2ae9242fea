"""What a teacher uses before there are submissions: `new`, `check`, `handout` and the schema."""
