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

# It serves every build folder, the sanitizers' too.
environment=$build/conda

# as_root COMMAND...
as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Whether apt has installed LLVM 22, or can. Its lists are empty on a new machine.
apt_has_llvm() {
  command -v apt-get >/dev/null || return
  # shellcheck disable=SC2016 # dpkg-query expands this.
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' llvm-22-dev 2>/dev/null) != installed ]] || return 0
  is_listed() { [[ -n $(apt-cache show llvm-22-dev 2>/dev/null) ]]; }
  is_listed && return
  [[ ! -f $build/CMakeCache.txt ]] || return
  as_root apt-get -qq update >&2 </dev/null
  is_listed
}

conda_program() {
  command -v micromamba || command -v mamba || command -v conda
}

# Prints apt, conda or system: where the compiler and the libraries come from. A build folder keeps its choice.
choose_packages() {
  if [[ -n ${WAVECHECK_PACKAGES:-} ]]; then
    echo "$WAVECHECK_PACKAGES"
  elif [[ -d $environment ]]; then
    echo conda
  elif apt_has_llvm; then
    echo apt
  elif [[ ! -f $build/CMakeCache.txt ]] && ! command -v clang++-22 >/dev/null && conda_program >/dev/null; then
    echo conda
  else
    echo system
  fi
}

# Makes the environment that environment.yml describes, or brings it up to date, and puts its programs first.
use_conda() {
  local conda
  if ! cmp -s "$root/environment.yml" "$environment/environment.yml"; then
    conda=$(conda_program) || { echo "None of micromamba, mamba and conda is in PATH" >&2 && return 1; }
    echo "Installing what environment.yml lists in $environment" >&2
    rm -rf "$environment"
    "$conda" env create --yes --quiet --prefix "$environment" --file "$root/environment.yml" >&2 </dev/null || return
    # The tests call these by Debian's names.
    ln -sf ../libexec/llvm/FileCheck "$environment/bin/FileCheck-22" || return
    ln -sf lld "$environment/bin/ld.lld-22" || return
    cp "$root/environment.yml" "$environment/" || return
  fi
  export PATH=$environment/bin:$PATH
}

# install_packages PACKAGE...: installs those of Debian's that are missing, or what stands in for them.
install_packages() {
  packages=$(choose_packages)
  case $packages in
  apt) install_with_apt "$@" ;;
  conda) use_conda ;;
  system)
    [[ -f $build/CMakeCache.txt ]] && return
    echo "apt has no LLVM 22 here; assuming that the like of these is installed: $*" >&2
    echo "With micromamba, mamba or conda, WAVECHECK_PACKAGES=conda takes them from conda-forge instead." >&2
    ;;
  *) echo "WAVECHECK_PACKAGES must be apt, conda or system, not $packages" >&2 && return 1 ;;
  esac
}

# install_with_apt PACKAGE...
install_with_apt() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian; assuming that the like of these is installed: $*" >&2
    return
  fi
  local package missing=() apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  local installed
  # shellcheck disable=SC2016 # dpkg-query expands these.
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update >&2 </dev/null
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure CMAKE_OPTION...: a new build folder gets clang-22; an old one keeps its compiler and generator.
configure() {
  local first_time=()
  if [[ ! -f $build/CMakeCache.txt && $packages == conda ]]; then
    first_time=(-G Ninja -DCMAKE_C_COMPILER="$environment/bin/clang" -DCMAKE_CXX_COMPILER="$environment/bin/clang++"
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_PREFIX_PATH="$environment")
  elif [[ ! -f $build/CMakeCache.txt ]]; then
    first_time=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-22)
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null </dev/null
}

# build_targets TARGET...: with one job for each core, since LLVM's headers take much memory to compile.
build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "$@" </dev/null
}
