#!/bin/sh
# Gradescope runs this once, to build its image. The image's python3 must be 3.11 or later.
set -eu
apt-get install -y python3-venv libseccomp2
python3 -m venv /autograder/venv
/autograder/venv/bin/pip install /autograder/source/grader
/autograder/venv/bin/grader build /autograder/source/exercises
