# shellcheck shell=bash
# Shared by the other scripts: finds or installs the tools, and builds. Each need is probed first,
# so a machine that has everything is asked for neither the network nor root.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
tools=$root/.tools
own_python=$(command -v python3 || echo python3)
# The package is built for the Python that runs the user's ports.
package_python=${REPRISE_PYTHON:-$own_python}
export PATH=$tools/bin:$PATH

find_toolkit() {
  local place
  for place in "${CUDA_HOME:-/usr/local/cuda}" "$fetched_toolkit"; do
    if ! command -v nvcc >/dev/null && [[ -x $place/bin/nvcc ]]; then PATH=$PATH:$place/bin; fi
  done
  # Meson takes the toolkit's libraries from here, and not from beside nvcc.
  if command -v nvcc >/dev/null && [[ -z ${CUDA_HOME:-}${CUDA_PATH:-}${CUDA_ROOT:-} ]]; then
    CUDA_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
    export CUDA_HOME
  fi
}
fetched_toolkit=$tools/cuda
find_toolkit

# Standard output belongs to the program, which may print its report there.
say() { echo "reprise: $*" >&2; }
die() {
  say "$@"
  exit 3
}

missing=()
# need PACKAGE PROBE...: notes the Debian package unless the probe succeeds.
need() { "${@:2}" &>/dev/null || missing+=("$1"); }
has_header() { echo "#include <$1>" | "${CXX:-c++}" -E -x c++ -; }

fail() {
  say "$@"
  return 1
}

# Once either can fetch nothing, it is left alone for the rest of this start.
apt_state=untried
pip_state=untried

# as_root COMMAND...: what it prints is the caller's to show.
as_root() {
  local prefix=(env LC_ALL=C DEBIAN_FRONTEND=noninteractive)
  [[ $(id -u) == 0 ]] || prefix=(sudo "${prefix[@]}")
  "${prefix[@]}" "$@" </dev/null 2>&1
}

start_apt() {
  apt_state=useless
  command -v apt-get >/dev/null || fail "this system has no apt-get: install its packages for these" || return
  as_root true >/dev/null || fail "apt-get needs root, and sudo is missing or refuses" || return
  local output
  output=$(as_root apt-get -q -o Acquire::Retries=0 update) || true
  # Its status is 0 even if no server answered.
  if grep -qE '^(Hit|Get):' <<<"$output"; then apt_state=online; else apt_state=offline; fi
}

install_missing() {
  local packages=("${missing[@]}") output
  missing=()
  ((${#packages[@]} > 0)) || return 0
  [[ $apt_state != useless ]] || return 1
  say "installing ${packages[*]}"
  [[ $apt_state != untried ]] || start_apt || return
  output=$(as_root apt-get -qq -y -o Acquire::Retries=0 -o DPkg::Lock::Timeout=120 --no-install-recommends \
    install "${packages[@]}") && return
  if [[ $apt_state == offline ]]; then
    apt_state=useless
    fail "apt-get reaches no server"
  else
    fail "apt-get failed: $(grep -m 1 '^E:' <<<"$output" || tail -n 1 <<<"$output")"
  fi
}

# install_with PIP ARGUMENT...
install_with() {
  local output
  output=$("$1" install --quiet --disable-pip-version-check --retries 1 "${@:2}" </dev/null 2>&1) && return
  if [[ $output == *"after connection broken"* ]]; then
    pip_state=useless
    fail "pip reaches no server"
  else
    fail "pip failed: $(grep -m 1 '^ERROR:' <<<"$output" || tail -n 1 <<<"$output")"
  fi
}

# Python's packages go into .tools, never into the system.
install_python() {
  [[ $pip_state != useless ]] || return 1
  if [[ ! -x $tools/bin/pip ]]; then
    need python3-venv "$own_python" -c 'import ensurepip'
    install_missing && "$own_python" -m venv "$tools" >&2 || return 1
    hash -r
  fi
  say "installing $* into .tools"
  install_with "$tools/bin/pip" "$@" && hash -r
}

# A file for each feature that could not be had, with the attempt that failed.
failures=$tools/without
lacking_features=()
lacking_attempts=()
lacking_packages=()

# optional FEATURE COMMAND...: the command provides the feature. An attempt that failed is left
# alone for a day, unless something about it changes.
optional() {
  local packages=("${missing[@]}") note=$failures/$1
  local attempt="$EUID ${REPRISE_FETCH_CUDA:-} ${*:2} ${missing[*]}"
  if [[ -f $note && $(<"$note") == "$attempt" && -n $(find "$note" -mtime -1) ]]; then
    missing=()
  elif "${@:2}"; then
    [[ ! -f $note ]] || rm -f "$note"
  else
    lacking_features+=("$1")
    lacking_attempts+=("$attempt")
    lacking_packages+=("${packages[@]}")
  fi
}

# Failures are stored only here, so a start that is interrupted hides none from the next.
say_what_is_lacking() {
  ((${#lacking_features[@]} > 0)) || return 0
  local index list
  printf -v list '; %s' "${lacking_features[@]}"
  say "going on without ${list#; }"
  ((${#lacking_packages[@]} == 0)) || say "Debian's packages for them are ${lacking_packages[*]}"
  say "this is tried again in a day, or once ${failures#"$root"/} is removed"
  mkdir -p "$failures"
  for index in "${!lacking_features[@]}"; do
    echo "${lacking_attempts[index]}" >"$failures/${lacking_features[index]}"
  done
  lacking_features=() lacking_attempts=() lacking_packages=()
}

# Only with a driver that can run it, unless REPRISE_FETCH_CUDA says yes or no.
wants_toolkit() {
  local driver
  if command -v nvcc >/dev/null || [[ ${REPRISE_MESON_OPTIONS:-} == *cuda=disabled* ]]; then return 1; fi
  case ${REPRISE_FETCH_CUDA:-} in
    yes) return 0 ;;
    no) return 1 ;;
    ?*) die "REPRISE_FETCH_CUDA must be yes or no, not '$REPRISE_FETCH_CUDA'" ;;
  esac
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || return 1
  [[ $driver =~ ^([0-9]+)\. ]] || return 1
  ((BASH_REMATCH[1] >= 580)) && return 0
  optional "the CUDA toolkit" fail "CUDA 13 needs driver 580, and this one is ${BASH_REMATCH[1]}"
  return 1
}

# NVIDIA's own wheels, with the links that Meson and a linker look for. An interrupted fetch leaves no toolkit.
fetch_toolkit() {
  local wheels=$tools/cuda-wheels library target
  local toolkit=$wheels/nvidia/cu13
  target=$toolkit/targets/$(uname -m)-linux
  [[ $pip_state != useless ]] || return 1
  say "fetching the CUDA toolkit, 2 GB under NVIDIA's licence; REPRISE_FETCH_CUDA=no skips this"
  rm -rf "$wheels"
  install_python --target "$wheels" \
    'cuda-toolkit[cccl,cublas,cufft,culibos,cupti,curand,cusolver,nvcc,nvml,nvrtc,nvtx,sanitizer]==13.0.*' || return 1
  for library in "$toolkit"/lib/lib*.so.*; do
    ln -sf "${library##*/}" "${library%.so.*}.so" || return 1
  done
  mkdir -p "$target" && ln -s ../../include ../../lib "$target" || return 1
  rm -rf "$fetched_toolkit"
  ln -sT lib "$toolkit/lib64" && mv -T "$toolkit" "$fetched_toolkit" && rm -r "$wheels" || return 1
  unset CUDA_HOME CUDA_PATH CUDA_ROOT
  find_toolkit
}

has_meson() {
  local version
  version=$(meson --version 2>/dev/null) && printf '1.12\n%s\n' "$version" | sort -CV
}

# What no build can do without. Under pip, packaging/preflight names those that are missing.
need_libraries() {
  need pkg-config command -v pkg-config
  need libboost-dev has_header boost/version.hpp
  need libcli11-dev pkg-config CLI11
  need libeigen3-dev pkg-config eigen3
  need libfmt-dev pkg-config fmt
  need liblapacke-dev pkg-config lapacke
  need libopenblas-dev pkg-config openblas
  need libpng-dev pkg-config libpng
  need libssl-dev pkg-config libcrypto
  need nlohmann-json3-dev pkg-config nlohmann_json
  need zlib1g-dev pkg-config zlib
}

has_python_header() {
  "$package_python" -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
}

has_nanobind() { python3 -c 'import nanobind; assert nanobind.__version__[:2] == "3."' 2>/dev/null; }

install_nanobind() { install_missing && { has_nanobind || install_python 'nanobind>=3.1,<4'; }; }

# optional_library FEATURE PACKAGE NAME: by its name for pkg-config.
optional_library() {
  need "$2" pkg-config "$3"
  optional "$1" install_missing
}

ensure_build_tools() {
  need g++ command -v "${CXX:-c++}"
  need ninja-build command -v ninja
  need python3 command -v python3
  need_libraries
  install_missing || die "cannot install the packages named above"
  optional_library "TIFF files" libtiff-dev libtiff-4
  optional_library "HDF5 files" libhdf5-dev hdf5
  optional_library "NetCDF files" libnetcdf-dev netcdf
  optional_library ".npz files" libzip-dev libzip
  optional_library "OBJ files" libtinyobjloader-dev tinyobjloader_double
  optional_library "xraylib's materials" libxrl-dev libxrl
  optional_library "Lua scenes" liblua5.4-dev lua5.4
  optional_library "JPEG files" libturbojpeg0-dev libturbojpeg
  optional_library "the live view" libcpp-httplib-dev cpp-httplib
  need libclang-19-dev test -f /usr/lib/llvm-19/include/clang-c/Index.h
  optional_library "the cost command" coinor-libclp-dev clp
  optional_library "FFTW as a baseline for gpe" libfftw3-dev fftw3
  has_meson || install_python 'meson>=1.12,<2' || die "cannot install Meson 1.12 or newer"
  need python3-dev has_python_header
  optional "the Python package" install_nanobind
  # One that an earlier release fetched has no CUPTI.
  if wants_toolkit || [[ -d $fetched_toolkit && ! -f $fetched_toolkit/include/cupti.h ]]; then
    optional "the CUDA toolkit" fetch_toolkit
  fi
  say_what_is_lacking
}

# configure FOLDER [OPTION...]: Meson looks for the toolkit, the GPU and optional libraries only when it
# configures, so it is asked again when one of them, or an option, has changed.
configure() {
  local folder=$1 options state interpreter
  read -ra options <<<"${REPRISE_MESON_OPTIONS:-}"
  # Virtual environments of one Python share a build.
  interpreter=$("$package_python" -c 'import os, sys; print(os.path.realpath(sys.executable))') ||
    die "cannot run $package_python"
  # A folder that an earlier release configured would not take the first default.
  options=(-Dpkgconfig.relocatable=true "-Dinterpreter=$interpreter" "${options[@]}" "${@:2}")
  state="$(command -v nvcc meson; pkg-config --modversion gmock 2>/dev/null; \
    for library in libtiff-4 hdf5 netcdf libzip tinyobjloader_double libxrl lua5.4 libturbojpeg cpp-httplib clp fftw3; do \
      pkg-config --modversion $library 2>/dev/null; done; \
    ls /usr/lib/llvm-19/include 2>/dev/null; \
    has_nanobind && has_python_header 2>/dev/null && echo nanobind; \
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null; echo "${options[*]}")"
  [[ -f $folder/build.ninja && $(cat "$folder/.configured" 2>/dev/null) == "$state" ]] && return
  say "configuring ${folder#"$root"/}"
  # Meson refuses an option that is newer than the folder, until it has read the options again.
  if [[ -f $folder/build.ninja && $root/meson.options -nt $folder/build.ninja ]]; then
    meson setup --reconfigure "$folder" "$root" &>/dev/null || true
  fi
  local log
  if ! log=$(meson setup --reconfigure --clearcache "$folder" "$root" "${options[@]}" 2>&1); then
    echo "$log" >&2
    die "Meson cannot configure the build"
  fi
  echo "$state" >"$folder/.configured"
  if [[ $log =~ GPU\ code\ *:\ not\ built && ${options[*]} != *cuda=disabled* ]]; then
    say "only the CPU half is built. For the rest, install the CUDA toolkit, 12.8 or newer"
    say "(https://developer.nvidia.com/cuda-downloads), put nvcc on PATH and run this again."
  fi
}

# known_targets FOLDER FILE...: those that this configuration can build.
known_targets() {
  ninja -C "$1" -t targets all | cut -d : -f 1 | grep -Fxf <(printf '%s\n' "${@:2}") || true
}

# compile_with_the_rest FILE...: builds them, and brings all that was built before up to date, so
# that no stale module is left beside a new core.
compile_with_the_rest() {
  local built targets
  mapfile -t built < <(cd "$root/build" && {
    find harness/workloads tools -maxdepth 2 -type f -executable
    find python -name '*.so' -o -name worker.stamp
  })
  mapfile -t targets < <(known_targets "$root/build" "$@" "${built[@]}")
  compile "$root/build" reprise formats/archives.so "${targets[@]}"
}

# compile FOLDER TARGET...: one build at a time, as several runs may start together.
compile() {
  flock "$1" ninja -C "$1" -j "$(nproc)" "${@:2}" >&2 || die "the build failed"
}

# make_environment FOLDER: an empty one, with a pip that takes several build options.
make_environment() {
  need python3-venv "$package_python" -c 'import ensurepip'
  install_missing || die "cannot install Python's venv"
  "$package_python" -m venv --clear "$1"
  install_with "$1/bin/pip" 'pip>=23.1' || die "cannot install pip 23.1 or newer"
}

# build_wheel ENVIRONMENT FOLDER: by that pip, as a user would. The folder is emptied first. Beside
# build/, it has the same commands, and so ccache has most of its objects.
build_wheel() {
  local options
  read -ra options <<<"${REPRISE_MESON_OPTIONS:-}"
  rm -rf "$2"
  "$1/bin/pip" wheel --disable-pip-version-check --no-deps --wheel-dir="$2/dist" -Cbuild-dir="$2" \
    -Ccompile-args="-j$(nproc)" "${options[@]/#/-Csetup-args=}" "$root" >&2 ||
    die "pip cannot build the wheel"
}
