#!/bin/sh
# Moodle VPL. Install grader on the jail server, with the exercises in a folder there, and name both here.
cat > vpl_execution <<'END'
#!/bin/bash
. ./vpl_environment.sh
export VPL_GRADEMAX
exec "${GRADER:-/opt/grader/bin/grader}" grade --format vpl \
    --exercises "${EXERCISES:-/opt/exercises/week1}" -- "./$VPL_SUBFILE0"
END
chmod +x vpl_execution
