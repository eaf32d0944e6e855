# The changes since the release that make check-release accepts. Empty this list when RELEASE moves on.
#
# An entry has a reason and a list of changes, each quoted as the check prints it. Only these can be allowed:
#   - a default in a status;
#   - a limit or a CEL rule that refuses only what never worked or is unsafe, and that accepts
#     an update which leaves the field as it is;
#   - a Go struct that gains a list, and so can no longer be compared with ==.
