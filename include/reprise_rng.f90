! PRAND's generators for Fortran. reprise_rng.h describes each call. Here texts need no terminator,
! a word is a non-negative 64-bit integer, and a failure stops the program unless `status` is given.
module reprise_rng
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: rng_type, rng_create, rng_destroy, rng_message, rng_next, rng_uniform, rng_jump, &
            rng_skip, rng_fill, rng_fill_device, rng_uint32, rng_float, rng_double

  integer(c_int), parameter :: rng_uint32 = 0, rng_float = 1, rng_double = 2

  type :: rng_type
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! Words fill 32-bit integers, where those from 2^31 up are negative.
  interface rng_fill
    module procedure fill_words, fill_floats, fill_doubles
  end interface

  abstract interface
    integer(c_int) function fill_call(handle, values, count, kind_of_value) bind(c)
      import
      type(c_ptr), value :: handle, values
      integer(c_int64_t), value :: count
      integer(c_int), value :: kind_of_value
    end function
  end interface
  procedure(fill_call), bind(c, name="reprise_rng_fill") :: c_fill
  procedure(fill_call), bind(c, name="reprise_rng_fill_device") :: c_fill_device

  interface
    type(c_ptr) function c_create(name, stream_kind, stream) bind(c, name="reprise_rng_create")
      import
      character(kind=c_char), intent(in) :: name(*), stream_kind(*), stream(*)
    end function
    subroutine c_destroy(handle) bind(c, name="reprise_rng_destroy")
      import
      type(c_ptr), value :: handle
    end subroutine
    type(c_ptr) function c_message() bind(c, name="reprise_rng_message")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int32_t) function c_next(handle) bind(c, name="reprise_rng_next")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_jump(handle, offset) bind(c, name="reprise_rng_jump")
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: offset(*)
    end function
    integer(c_int) function c_skip(handle, count) bind(c, name="reprise_rng_skip")
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: count
    end function
  end interface

contains

  function terminated(text)
    character(*), intent(in), optional :: text
    character(:), allocatable :: terminated
    terminated = c_null_char
    if (present(text)) terminated = trim(adjustl(text))//c_null_char
  end function

  function rng_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_message(), letters, [c_length(c_message())])
    text = repeat(" ", size(letters))
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  subroutine finish(code, status)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    character(:), allocatable :: text
    if (present(status)) then
      status = code
      return
    end if
    text = rng_message()
    if (len(text) > 0) write (error_unit, "(2a)") "reprise_rng: ", text
    if (code /= 0) error stop 2
  end subroutine

  subroutine rng_create(generator, name, stream_kind, stream, status)
    type(rng_type), intent(out) :: generator
    character(*), intent(in) :: name
    character(*), intent(in), optional :: stream_kind, stream
    integer, intent(out), optional :: status
    generator%handle = c_create(terminated(name), terminated(stream_kind), terminated(stream))
    call finish(merge(0, 1, c_associated(generator%handle)), status)
  end subroutine

  subroutine rng_destroy(generator)
    type(rng_type), intent(inout) :: generator
    call c_destroy(generator%handle)
    generator%handle = c_null_ptr
  end subroutine

  integer(c_int64_t) function rng_next(generator)
    type(rng_type), intent(inout) :: generator
    rng_next = modulo(int(c_next(generator%handle), c_int64_t), 2_c_int64_t**32)
  end function

  real(c_double) function rng_uniform(generator)
    type(rng_type), intent(inout) :: generator
    rng_uniform = scale(real(rng_next(generator), c_double), -32)
  end function

  subroutine rng_jump(generator, offset, status)
    type(rng_type), intent(inout) :: generator
    character(*), intent(in) :: offset
    integer, intent(out), optional :: status
    call finish(c_jump(generator%handle, terminated(offset)), status)
  end subroutine

  subroutine rng_skip(generator, count, status)
    type(rng_type), intent(inout) :: generator
    integer(c_int64_t), intent(in) :: count
    integer, intent(out), optional :: status
    call finish(c_skip(generator%handle, count), status)
  end subroutine

  subroutine fill_words(generator, values, status)
    type(rng_type), intent(in) :: generator
    integer(c_int32_t), intent(out), contiguous, target :: values(..)
    integer, intent(out), optional :: status
    call finish(c_fill(generator%handle, c_loc(values), size(values, kind=c_int64_t), rng_uint32), status)
  end subroutine

  subroutine fill_floats(generator, values, status)
    type(rng_type), intent(in) :: generator
    real(c_float), intent(out), contiguous, target :: values(..)
    integer, intent(out), optional :: status
    call finish(c_fill(generator%handle, c_loc(values), size(values, kind=c_int64_t), rng_float), status)
  end subroutine

  subroutine fill_doubles(generator, values, status)
    type(rng_type), intent(in) :: generator
    real(c_double), intent(out), contiguous, target :: values(..)
    integer, intent(out), optional :: status
    call finish(c_fill(generator%handle, c_loc(values), size(values, kind=c_int64_t), rng_double), status)
  end subroutine

  subroutine rng_fill_device(generator, address, count, kind_of_value, status)
    type(rng_type), intent(in) :: generator
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: count
    integer(c_int), intent(in) :: kind_of_value
    integer, intent(out), optional :: status
    call finish(c_fill_device(generator%handle, address, count, kind_of_value), status)
  end subroutine

end module
