#!/bin/sh
# Any CI that shows JUnit reports: junit.sh SUBMISSION EXERCISES. Fails below 55% of the points.
exec "${GRADER:-grader}" grade - --exercises "$2" --format junit --output report.xml --fail-under 55 < "$1"
