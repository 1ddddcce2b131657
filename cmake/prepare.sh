# Shared by samples/run, tests/run and .ci/run: installs missing packages and builds the project.
# Source it with the top of the source tree as the working directory.

build_packages="gcc make libc6-dev cmake pkg-config libglib2.0-dev libelf-dev libdw-dev"

# Installs the Debian packages that are missing. Elsewhere it can only name them.
install_packages() {
	if ! command -v apt-get >/dev/null; then
		echo "This needs what Debian calls: $*" >&2
		return
	fi
	local package missing=() sudo=
	for package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "Installing ${missing[*]}" >&2
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	# Ubuntu has no chromium package, for one. The tests that need such a package say so.
	for package in "${!missing[@]}"; do
		LC_ALL=C apt-cache policy "${missing[package]}" | grep 'Candidate: [0-9]' >/dev/null && continue
		echo "There is no package ${missing[package]} here" >&2
		unset "missing[package]"
	done
	$sudo env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# build FOLDER [CMAKE_OPTION...] shows its output only if it fails.
build() {
	local folder=$1
	shift
	mkdir -p "$folder"
	echo "Building in $folder" >&2
	{ cmake -B "$folder" "$@" && cmake --build "$folder" -j "$(nproc)"; } \
		>"$folder/build.log" 2>&1 || { cat "$folder/build.log" >&2; return 1; }
}
