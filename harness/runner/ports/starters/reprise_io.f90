! Reads the case that reprise gives a port, and writes its answer. Every array is held as doubles.
module reprise_io
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  implicit none
  private
  public :: array, new_output, parameter_of, parameter_text, read_input, real64, unsupported, &
            write_output

  integer, parameter :: unsupported = 77

  ! The axes are NumPy's, reversed. If the case has no such array, data is not allocated.
  type :: array
    integer(int64), allocatable :: shape(:)
    real(real64), allocatable :: data(:)
    real(real64), allocatable :: imaginary(:)  ! Zeros, unless the array is complex.
  end type array

contains

  function in_case(name) result(path)
    character(*), intent(in) :: name
    character(:), allocatable :: path
    character(4096) :: folder
    call get_command_argument(command_argument_count(), folder)
    path = trim(folder)//'/'//name
  end function in_case

  ! Its value as params.json has it; empty if there is none.
  function parameter_text(name) result(text)
    character(*), intent(in) :: name
    character(:), allocatable :: text
    character(4096) :: line
    integer :: unit, status
    text = ''
    open (newunit=unit, file=in_case('params.json'), action='read', status='old')
    do
      read (unit, '(a)', iostat=status) line
      if (status /= 0) exit
      if (index(line, '  "'//name//'": ') == 1) text = line(len(name) + 7:verify(line, ', ', back=.true.))
    end do
    close (unit)
  end function parameter_text

  ! True is 1. NaN if it is unset or a word.
  real(real64) function parameter_of(name)
    character(*), intent(in) :: name
    character(:), allocatable :: text
    integer :: status
    text = parameter_text(name)
    if (text == 'true' .or. text == 'false') text = merge('1', '0', text == 'true')
    read (text, *, iostat=status) parameter_of
    if (status /= 0) parameter_of = ieee_value(parameter_of, ieee_quiet_nan)
  end function parameter_of

  function new_array(lengths) result(made)
    character(*), intent(in) :: lengths
    type(array) :: made
    integer(int64) :: found(8)
    character(len(lengths) + 2) :: list
    found = -1
    list = lengths//' /'
    read (list, *) found
    allocate (made%shape, source=found(count(found >= 0):1:-1))
    allocate (made%data(product(made%shape)), made%imaginary(product(made%shape)), source=0.0_real64)
  end function new_array

  elemental real(real64) function from_half(bits)
    integer(int16), intent(in) :: bits
    integer :: power
    power = ibits(bits, 10, 5)
    from_half = scale(real(ibits(bits, 0, 10) + merge(1024, 0, power > 0), real64), max(power, 1) - 25)
    if (bits < 0) from_half = -from_half
  end function from_half

  function read_input(name) result(input)
    character(*), intent(in) :: name
    type(array) :: input
    character(8) :: magic
    character(:), allocatable :: header
    character(2) :: dtype
    integer(int16) :: length
    integer(int8), allocatable :: bytes(:)
    integer(int64) :: n
    integer :: unit, status
    open (newunit=unit, file=in_case('inputs/'//name//'.npy'), access='stream', action='read', &
          status='old', iostat=status)
    if (status /= 0) return
    read (unit) magic, length
    allocate (character(length) :: header)
    read (unit) header
    dtype = header(index(header, 'descr') + 10:)
    input = new_array(header(index(header, '(') + 1:index(header, ')') - 1))
    n = size(input%data, kind=int64)
    allocate (bytes(n*merge(16, iachar(dtype(2:2)) - iachar('0'), dtype == 'c1')))
    read (unit) bytes
    close (unit)
    select case (dtype)
    case ('c1')
      input%data = real(transfer(bytes, (0.0_real64, 0.0_real64), n))
      input%imaginary = aimag(transfer(bytes, (0.0_real64, 0.0_real64), n))
    case ('c8')
      input%data = real(transfer(bytes, (0.0_real32, 0.0_real32), n))
      input%imaginary = aimag(transfer(bytes, (0.0_real32, 0.0_real32), n))
    case ('f8'); input%data = transfer(bytes, 0.0_real64, n)
    case ('f4'); input%data = transfer(bytes, 0.0_real32, n)
    case ('f2'); input%data = from_half(transfer(bytes, 0_int16, n))
    case ('i8', 'u8'); input%data = real(transfer(bytes, 0_int64, n), real64)
    case ('i4', 'u4'); input%data = transfer(bytes, 0_int32, n)
    case ('i2', 'u2'); input%data = transfer(bytes, 0_int16, n)
    case default; input%data = bytes
    end select
    if (dtype(1:1) == 'u') where (input%data < 0) input%data = input%data + 256.0_real64**(size(bytes)/max(n, 1_int64))
  end function read_input

  ! Zeros, in the shape that the case asks for.
  function new_output(name) result(output)
    character(*), intent(in) :: name
    type(array) :: output
    character(:), allocatable :: text
    text = parameter_text('shape.'//name)
    if (text /= '') output = new_array(text(2:len(text) - 1))
  end function new_output

  ! It is written as complex, which reprise takes for a real output too.
  subroutine write_output(name, output)
    character(*), intent(in) :: name
    type(array), intent(in) :: output
    character(192) :: lengths
    character(245) :: header
    integer :: unit, axis
    if (.not. allocated(output%data)) return
    lengths = ''
    do axis = size(output%shape), 1, -1
      write (lengths(len_trim(lengths) + 1:), '(i0, ",")') output%shape(axis)
    end do
    header = "{'descr': '<c16', 'fortran_order': False, 'shape': ("//trim(lengths)//')}'
    open (newunit=unit, file=in_case('outputs/'//name//'.npy'), access='stream', status='replace')
    write (unit) char(147)//'NUMPY'//char(1)//char(0), 246_int16, header//char(10), &
      cmplx(output%data, output%imaginary, real64)
    close (unit)
  end subroutine write_output

end module reprise_io
