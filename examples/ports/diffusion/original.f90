! Heat in a plate, in plain loops. It reads a namelist and a raw file, and writes a raw file and a table.
program original
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  character(4096) :: folder
  integer :: nx, ny, steps, i, j, step, unit
  integer(8) :: seed
  real(dp) :: rate, total, peak
  real(dp), allocatable :: t(:, :), old(:, :)
  namelist /params/ seed, nx, ny, steps, rate

  call get_command_argument(1, folder)
  open (newunit=unit, file=trim(folder)//'/params.nml', status='old')
  read (unit, nml=params)
  close (unit)
  allocate (t(nx, ny), old(nx, ny))
  open (newunit=unit, file=trim(folder)//'/inputs/start.bin', access='stream', status='old')
  read (unit) t
  close (unit)

  open (newunit=unit, file=trim(folder)//'/outputs/history.txt')
  write (unit, '(2a16)') 'MEAN', 'INNER PEAK'
  do step = 1, steps
    old = t
    total = 0
    peak = 0
    do j = 1, ny
      do i = 1, nx
        if (i > 1 .and. i < nx .and. j > 1 .and. j < ny) then
          t(i, j) = old(i, j) + rate*(old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) - 4*old(i, j))
          peak = max(peak, t(i, j))
        end if
        total = total + t(i, j)
      end do
    end do
    write (unit, '(2d16.8)') total/(nx*ny), peak
  end do
  close (unit)

  open (newunit=unit, file=trim(folder)//'/outputs/field.bin', form='unformatted')
  write (unit) t
  close (unit)
end program original
