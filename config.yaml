# Settings for grading. To change them, pass a copy with --config; `make` passes this file.
# Every key is optional, and the values here are the defaults.

language: nl          # of what students read: nl or en
seed: 0               # another number draws other inputs
# exercises: week1    # the assignment's folder, relative to this file; the bundled one by default

grade:
  scale: dutch        # dutch (1 to 10), flemish (0 to 20) or percent
  pass_mark: 50       # cesuur: the percentage of the points that gives a 5.5, or 10 out of 20
  decimals: 1         # the grade is rounded once, half up

limits:
  file_mb: 20         # one submitted file, a notebook's pictures included
  code_kb: 250        # the code in it
  hand_in_mb: 100     # the files that are read for one student, unpacked
  data_mb: 200        # an exercise's own data files
  archive_entries: 200000  # in a class's zip or folder
  load_seconds: 2     # one top-level statement; skipped past this, or 20 times the reference's load if more
  seconds: 2          # CPU time for all inputs of one exercise, or 50 times the reference's if more
  author_seconds: 10  # one run of your own code: reference, mistake, check or drawing one input
  memory_mb: 256      # on top of Python and the allowed packages, or 4 times the reference's if more
  scratch_mb: 5       # files that student code writes
  scratch_files: 100  # and folders
  threads: 100        # at once
  output_kb: 1000     # printed text kept for one call; more is dropped and costs nothing
  value_size: 1000000 # items and characters in one result
  value_depth: 50     # nesting of one result

service:              # for `grader serve`; docs/service.md explains `url`, `callbacks` and `platforms`
  counts: best        # the attempt that goes to the gradebook: best or last
  upload_mb: 10
  attempts_per_hour: 200  # for one student and assignment
  # attempts: 5       # in all; no limit by default
