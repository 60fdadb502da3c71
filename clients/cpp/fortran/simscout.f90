! A worker for a simscout server, over the C interface of simscout.h, whose comments apply.
! Trailing blanks in names and text are dropped. An error prints its cause and stops the program.
module simscout
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  type, public :: simscout_study
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: open => open_study, close => close_study, ask, ask_run
  end type

  ! `tell`, `fail` and `release` each end a trial. So does asking into the same variable again.
  type, public :: simscout_trial
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: id, seed, replicates, stopped, next_corner, next_bench, corner, bench, fidelity
    procedure :: number, text, tell, fail, release
    procedure :: integer => whole
    procedure, private :: set_double, set_single, set_integer, set_flag, set_text
    procedure, private :: set_doubles, set_singles
    generic :: set => set_double, set_single, set_integer, set_flag, set_text
    generic :: set => set_doubles, set_singles
  end type

  ! One call of the simulator.
  type, public, extends(simscout_trial) :: simscout_run
  contains
    procedure :: trial_id, replicate
  end type

  abstract interface
    subroutine ending(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function answering(trial) bind(c)
      import
      type(c_ptr), value :: trial
    end function
    integer(c_int64_t) function counting(trial) bind(c)
      import
      type(c_ptr), value :: trial
    end function
    type(c_ptr) function naming(trial) bind(c)
      import
      type(c_ptr), value :: trial
    end function
    integer(c_int) function asking(study, trial) bind(c)
      import
      type(c_ptr), value :: study
      type(c_ptr), intent(out) :: trial
    end function
  end interface
  procedure(ending), bind(c, name="simscout_close") :: c_close
  procedure(ending), bind(c, name="simscout_free") :: c_free
  procedure(answering), bind(c, name="simscout_stopped") :: c_stopped
  procedure(answering), bind(c, name="simscout_tell") :: c_tell
  procedure(counting), bind(c, name="simscout_id") :: c_id
  procedure(counting), bind(c, name="simscout_replicates") :: c_replicates
  procedure(counting), bind(c, name="simscout_trial_id") :: c_trial_id
  procedure(counting), bind(c, name="simscout_replicate") :: c_replicate
  procedure(counting), bind(c, name="simscout_seed") :: c_seed
  procedure(naming), bind(c, name="simscout_next_corner") :: c_next_corner
  procedure(naming), bind(c, name="simscout_next_bench") :: c_next_bench
  procedure(naming), bind(c, name="simscout_corner") :: c_corner
  procedure(naming), bind(c, name="simscout_bench") :: c_bench
  procedure(naming), bind(c, name="simscout_fidelity") :: c_fidelity
  procedure(asking), bind(c, name="simscout_ask") :: c_ask
  procedure(asking), bind(c, name="simscout_ask_run") :: c_ask_run

  interface
    type(c_ptr) function simscout_error() bind(c)
      import
    end function
    type(c_ptr) function simscout_open(address, name, spec, simulator) bind(c)
      import
      character(kind=c_char), intent(in) :: address(*), name(*), spec(*), simulator(*)
    end function
    integer(c_int) function simscout_number(trial, name, value) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: value
    end function
    integer(c_int) function simscout_integer(trial, name, value) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: value
    end function
    type(c_ptr) function simscout_text(trial, name) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
    end function
    subroutine simscout_set_number(trial, name, value) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end subroutine
    subroutine simscout_set_numbers(trial, name, values, count) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end subroutine
    subroutine simscout_set_flag(trial, name, value) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: value
    end subroutine
    subroutine simscout_set_text(trial, name, value) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: name(*), value(*)
    end subroutine
    integer(c_int) function simscout_fail(trial, reason) bind(c)
      import
      type(c_ptr), value :: trial
      character(kind=c_char), intent(in) :: reason(*)
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine open_study(study, address, name, spec, simulator)
    class(simscout_study), intent(inout) :: study
    character(*), intent(in) :: address, name
    character(*), intent(in), optional :: spec, simulator
    call study%close()
    study%handle = simscout_open(to_c(address), to_c(name), to_c(spec), to_c(simulator))
    call check(c_associated(study%handle))
  end subroutine

  subroutine close_study(study)
    class(simscout_study), intent(inout) :: study
    call c_close(study%handle)
    study%handle = c_null_ptr
  end subroutine

  ! False once the study is finished.
  logical function ask(study, trial)
    class(simscout_study), intent(in) :: study
    type(simscout_trial), intent(inout) :: trial
    call trial%release()
    call check(c_ask(live(study%handle), trial%handle) >= 0)
    ask = c_associated(trial%handle)
  end function

  logical function ask_run(study, run)
    class(simscout_study), intent(in) :: study
    type(simscout_run), intent(inout) :: run
    call run%release()
    call check(c_ask_run(live(study%handle), run%handle) >= 0)
    ask_run = c_associated(run%handle)
  end function

  integer(c_int64_t) function id(trial)
    class(simscout_trial), intent(in) :: trial
    id = c_id(live(trial%handle))
  end function

  integer(c_int64_t) function trial_id(run)
    class(simscout_run), intent(in) :: run
    trial_id = c_trial_id(live(run%handle))
  end function

  integer(c_int64_t) function replicate(run)
    class(simscout_run), intent(in) :: run
    replicate = c_replicate(live(run%handle))
  end function

  integer(c_int64_t) function seed(trial)
    class(simscout_trial), intent(in) :: trial
    seed = c_seed(live(trial%handle))
  end function

  integer(c_int64_t) function replicates(trial)
    class(simscout_trial), intent(in) :: trial
    replicates = c_replicates(live(trial%handle))
  end function

  logical function stopped(trial)
    class(simscout_trial), intent(in) :: trial
    stopped = c_stopped(live(trial%handle)) /= 0
  end function

  logical function next_corner(trial)
    class(simscout_trial), intent(inout) :: trial
    next_corner = c_associated(c_next_corner(live(trial%handle)))
  end function

  logical function next_bench(trial)
    class(simscout_trial), intent(inout) :: trial
    next_bench = c_associated(c_next_bench(live(trial%handle)))
  end function

  function corner(trial)
    class(simscout_trial), intent(in) :: trial
    character(:), allocatable :: corner
    corner = from_c(c_corner(live(trial%handle)))
  end function

  function bench(trial)
    class(simscout_trial), intent(in) :: trial
    character(:), allocatable :: bench
    bench = from_c(c_bench(live(trial%handle)))
  end function

  function fidelity(trial)
    class(simscout_trial), intent(in) :: trial
    character(:), allocatable :: fidelity
    fidelity = from_c(c_fidelity(live(trial%handle)))
  end function

  real(c_double) function number(trial, name)
    class(simscout_trial), intent(in) :: trial
    character(*), intent(in) :: name
    call check(simscout_number(live(trial%handle), to_c(name), number) == 0)
  end function

  integer(c_int64_t) function whole(trial, name)
    class(simscout_trial), intent(in) :: trial
    character(*), intent(in) :: name
    call check(simscout_integer(live(trial%handle), to_c(name), whole) == 0)
  end function

  function text(trial, name)
    class(simscout_trial), intent(in) :: trial
    character(*), intent(in) :: name
    character(:), allocatable :: text
    type(c_ptr) :: found
    found = simscout_text(live(trial%handle), to_c(name))
    call check(c_associated(found))
    text = from_c(found)
  end function

  subroutine set_double(trial, name, value)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    call simscout_set_number(live(trial%handle), to_c(name), value)
  end subroutine

  subroutine set_single(trial, name, value)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    call trial%set(name, real(value, c_double))
  end subroutine

  subroutine set_doubles(trial, name, values)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    real(c_double), intent(in) :: values(:)
    call simscout_set_numbers(live(trial%handle), to_c(name), values, size(values, kind=c_size_t))
  end subroutine

  subroutine set_singles(trial, name, values)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    real(c_float), intent(in) :: values(:)
    call trial%set(name, real(values, c_double))
  end subroutine

  subroutine set_integer(trial, name, value)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    integer, intent(in) :: value
    call trial%set(name, real(value, c_double))
  end subroutine

  subroutine set_flag(trial, name, value)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name
    logical, intent(in) :: value
    call simscout_set_flag(live(trial%handle), to_c(name), merge(1_c_int, 0_c_int, value))
  end subroutine

  subroutine set_text(trial, name, value)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: name, value
    call simscout_set_text(live(trial%handle), to_c(name), to_c(value))
  end subroutine

  subroutine tell(trial)
    class(simscout_trial), intent(inout) :: trial
    call check(c_tell(live(trial%handle)) > 0)
    call trial%release()
  end subroutine

  subroutine fail(trial, reason)
    class(simscout_trial), intent(inout) :: trial
    character(*), intent(in) :: reason
    call check(simscout_fail(live(trial%handle), to_c(reason)) > 0)
    call trial%release()
  end subroutine

  subroutine release(trial)
    class(simscout_trial), intent(inout) :: trial
    call c_free(trial%handle)
    trial%handle = c_null_ptr
  end subroutine

  type(c_ptr) function live(handle)
    type(c_ptr), intent(in) :: handle
    if (.not. c_associated(handle)) error stop "simscout: the study is closed or the trial over."
    live = handle
  end function

  subroutine check(is_well)
    logical, intent(in) :: is_well
    if (is_well) return
    write (error_unit, "(a)") from_c(simscout_error())
    stop 1
  end subroutine

  function to_c(given)
    character(*), intent(in), optional :: given
    character(:, c_char), allocatable :: to_c
    to_c = c_null_char
    if (present(given)) to_c = trim(given)//c_null_char
  end function

  function from_c(address)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: from_c
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(address, characters, [strlen(address)])
    allocate (character(size(characters)) :: from_c)
    from_c = transfer(characters, from_c)
  end function

end module
