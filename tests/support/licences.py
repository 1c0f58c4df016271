"""Whether files are free to pass on, as docs/installing.md says under "Licences"."""

import re

from support.programs import output_of

# A library may be linked once its licence has been read. Those of GCC have its runtime exception.
LINKED = {
    "ld-linux": "LGPL-2.1",
    **dict.fromkeys(["c", "dl", "m", "mvec", "pthread", "rt"], "LGPL-2.1"),
    **dict.fromkeys(["gcc_s", "stdc++"], "GCC"),
    **dict.fromkeys(["cublas", "cudart", "cufft", "curand", "cusolver", "nvrtc"], "NVIDIA"),
    **dict.fromkeys(["Clp", "CoinUtils"], "EPL-1.0"),
    **dict.fromkeys(["clang", "crypto"], "Apache-2.0"),
    **dict.fromkeys(["hdf", "lapacke", "netcdf", "openblas", "xrl", "zip"], "BSD-3-Clause"),
    **dict.fromkeys(["cpp-httplib", "fmt", "lua", "tinyobjloader_double"], "MIT"),
    **dict.fromkeys(["png", "tiff", "turbojpeg", "z"], "its own, permissive"),
}
# Those under the GPL that a numerical library is apt to bring with it.
GPL = re.compile(r"lib(fftw|gsl|glpk|jbig|readline|gdbm|cholmod|umfpack)")


def name_of(soname):
    return re.match(r"(?:lib)?(ld-linux|[A-Za-z_+-]*[A-Za-z+])", soname)[1]


def needed_by(binary):
    return re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "-d", binary))


def loaded_with(binary):
    return dict(re.findall(r"(\S+) => (/\S+)", output_of("ldd", binary)))


def gpl_behind(binary):
    """But for JBIG-KIT, where it comes with the system's libtiff."""
    loaded = loaded_with(binary)
    tiffs = [path for soname, path in loaded.items() if name_of(soname) == "tiff"]
    excused = {soname for path in tiffs for soname in needed_by(path) if name_of(soname) == "jbig"}
    return {soname for soname in loaded if GPL.match(soname)} - excused


def objections(files):
    """For each file that has any: the libraries that are under the GPL, or are not known."""
    ours = {file.name for file in files}
    found = {}
    for file in files:
        content = file.read_bytes()
        names = set()
        if content.startswith(b"\x7fELF"):
            foreign = set(needed_by(file)) - ours
            names = {soname for soname in foreign if name_of(soname) not in LINKED}
            names |= gpl_behind(file)
        # An archive, a header or a pkg-config file would bring it into a user's program.
        if file.suffix != ".md" and re.search(rb"fftw_execute|fftw3", content):
            names.add("FFTW")
        if names:
            found[file.name] = names
    return found
