! Estimates pi from one stream of a generator: pi NAME STREAM
program pi
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use reprise_rng
  implicit none
  integer, parameter :: points = 100000
  real(real64), save :: xy(2, points)
  character(200) :: name = "mrg32k3a", stream = "0"
  type(rng_type) :: generator

  if (command_argument_count() > 0) call get_command_argument(1, name)
  if (command_argument_count() > 1) call get_command_argument(2, stream)
  call rng_create(generator, name, stream=stream)
  call rng_fill(generator, xy)
  call rng_skip(generator, size(xy, kind=int64))
  print "(a, f7.5, a, i0)", "pi ", 4d0 * count(sum(xy**2, dim=1) < 1) / points, " next ", &
    rng_next(generator)
  call rng_destroy(generator)
end program
