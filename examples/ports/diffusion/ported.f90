! The same in `do concurrent`, which some compilers run on a GPU, and with the arithmetic regrouped.
program ported
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  character(4096) :: folder
  integer :: nx, ny, steps, i, j, step, unit
  integer(8) :: seed
  real(dp) :: rate
  real(dp), allocatable :: t(:, :, :), history(:, :)
  namelist /params/ seed, nx, ny, steps, rate

  call get_command_argument(1, folder)
  open (newunit=unit, file=trim(folder)//'/params.nml', status='old')
  read (unit, nml=params)
  close (unit)
  allocate (t(nx, ny, 0:1), history(2, steps))
  open (newunit=unit, file=trim(folder)//'/inputs/start.bin', access='stream', status='old')
  read (unit) t(:, :, 0)
  close (unit)

  t(:, :, 1) = t(:, :, 0)
  do step = 1, steps
    associate (old => t(:, :, mod(step + 1, 2)), new => t(:, :, mod(step, 2)))
      do concurrent(j=2:ny - 1, i=2:nx - 1)
        new(i, j) = (1 - 4*rate)*old(i, j) + rate*((old(i - 1, j) + old(i + 1, j)) + (old(i, j - 1) + old(i, j + 1)))
      end do
      history(:, step) = [sum(sum(new, 2))/size(new), maxval(new(2:nx - 1, 2:ny - 1))]
    end associate
  end do

  open (newunit=unit, file=trim(folder)//'/outputs/history.txt')
  write (unit, '(2es16.7)') history
  close (unit)
  open (newunit=unit, file=trim(folder)//'/outputs/field.bin', access='stream')
  write (unit) t(:, :, mod(steps, 2))
  close (unit)
end program ported
