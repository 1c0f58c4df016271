# pip installs no system package, and shows the build's output only if it fails. So all that is
# missing is named in one error, before anything is compiled.
packages = run_command('bash', '-c', 'source "$0" && need_libraries && echo "${missing[*]}"',
                       files('../../scripts/setup.sh'), check: true).stdout().split()
if packages.length() > 0
  error('reprise needs libraries that this system lacks. On Debian or Ubuntu, run this and try again:\n\n',
        '   sudo apt-get install', ' '.join(packages))
endif

if get_option('cuda').auto() and not add_languages('cuda', required: false, native: false)
  unused = run_command('sh', '-c', 'command -v "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"', check: false)
  if unused.returncode() == 0 and not find_program('nvcc', required: false).found()
    error('the CUDA toolkit is not on PATH. Run this and try again:\n\n',
          '   export PATH=$PATH:@0@\n\n'.format(fs.parent(unused.stdout().strip())),
          'For the CPU half alone, give pip -Csetup-args=-Dcuda=disabled')
  endif
  warning('only the CPU half is built. For the rest, install the CUDA toolkit, 12.8 or newer')
endif
