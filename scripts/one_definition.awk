# Fails if two C++ files define a type of one name in one namespace. The linker would silently merge their inline members.
FNR == 1 { depth = 0 }
/^namespace( [A-Za-z_:]+)? \{$/ {
  scope[depth + 1] = scope[depth] ($2 == "{" ? FILENAME : $2) "::"
  depth++
}
/^\} \/\/ namespace/ { depth-- }
/^(class|struct|enum|enum class) [A-Za-z0-9_]+( final)?( :.*)? \{/ {
  name = scope[depth] ($2 == "class" ? $3 : $2)
  if (name in definedIn) {
    print FILENAME ":" FNR ": " name " is also defined in " definedIn[name] > "/dev/stderr"
    failed = 1
  }
  definedIn[name] = FILENAME
}
END { exit failed }
