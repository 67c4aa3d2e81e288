# Fails on an include that the table of folders does not allow.
#   awk -f scripts/layers.awk docs/architecture.md SOURCE...

function layerOf(path,    folder) {
  for (folder in layers)
    if (index(path, folder) == 1)
      return folder
  return ""
}

function complain(text) {
  print FILENAME ":" FNR ": " text >"/dev/stderr"
  failed = 1
}

# A row names only folders of earlier rows, so one pass finds all that a folder may use.
FILENAME == ARGV[1] {
  if (split($0, columns, "|") != 5 || columns[4] !~ /^[ `a-z\/,]*$/ || columns[2] !~ /^ `[a-z\/]+\/` $/)
    next
  folder = columns[2]
  gsub(/[ `]/, "", folder)
  gsub(/[ `]/, "", columns[4])
  for (count = split(columns[4], used, ","); count > 0; --count) {
    if (!(used[count] in layers))
      complain(used[count] " is not in an earlier row")
    for (other in layers)
      if ((used[count], other) in allowed)
        allowed[folder, other] = 1
  }
  layers[folder] = allowed[folder, folder] = 1
  next
}

FNR == 1 && (own = layerOf(FILENAME)) == "" { complain("this folder is not in " ARGV[1]) }

own != "" && /^#include ".*\// {
  split($0, parts, "\"")
  if (!((own, layerOf(parts[2])) in allowed))
    complain(own " may not include " parts[2] "; see " ARGV[1])
}

END { exit failed }
