# shellcheck shell=bash
# What the scripts beside this file share. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WAVECHECK_BUILD_DIR:-$root/build}

# shellcheck disable=SC2034 # Used by the scripts that read this file.
{
  build_packages=(cmake ninja-build clang-22 lld-22 llvm-22-dev libclang-rt-22-dev libz3-dev zlib1g-dev libzstd-dev)
  test_packages=(libgtest-dev libgmock-dev libbenchmark-dev llvm-14 llvm-16 llvm-19 chromium libxml2-utils
    clang-tools-22 libclc-22 cvc5)
  lint_packages=(clang-format-22 clang-tidy-22 shellcheck git)
}

# install_packages PACKAGE...: installs those that are missing, with apt.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian; assuming that the like of these is installed: $*" >&2
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  local installed
  # shellcheck disable=SC2016 # dpkg-query expands these.
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update >&2 </dev/null
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure CMAKE_OPTION...: a new build folder gets clang-22; an old one keeps its compiler and generator.
configure() {
  local first_time=()
  if [[ ! -f $build/CMakeCache.txt ]]; then
    first_time=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-22)
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null </dev/null
}

# build_targets TARGET...: with one job for each core, since LLVM's headers take much memory to compile.
build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "$@" </dev/null
}
