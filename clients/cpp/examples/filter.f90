! Usage: filter_fortran ADDRESS, for examples/clients/filter.toml.
program filter
  use simscout
  implicit none
  type(simscout_study) :: study
  type(simscout_trial) :: trial
  character(200) :: address = "127.0.0.1:7340"
  double precision :: r

  if (command_argument_count() > 0) call get_command_argument(1, address)
  call study%open(address, "filter")
  do while (study%ask(trial))
    do while (trial%next_corner())
      r = trial%number("r")*trial%number("drift")
      call trial%set("bw", 1/(6.2832d0*r*trial%number("c")))
    end do
    call trial%tell()
  end do
  call study%close()
end program
