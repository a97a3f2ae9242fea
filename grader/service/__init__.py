"""The upload hook and LTI tool. The database is the record: all else can be killed and started again."""
