! Uses each call of the Fortran module, and through it the C interface. Usage: kinds ADDRESS NAME
program kinds
  use simscout
  implicit none
  type(simscout_study) :: study
  type(simscout_trial) :: trial
  character(200) :: address, name

  call get_command_argument(1, address)
  call get_command_argument(2, name)
  call study%open(address, name, simulator="solver 2.1", spec='{"budget": 3, "replicates": 2, &
    &"method": {"name": "sobol"}, "parameters": [{"name": "x", "floatRange": {"high": 1}}, &
    &{"name": "n", "integerRange": {"high": 9}}, &
    &{"name": "kind", "categories": {"values": [{"text": "lvt"}, {"text": "hvt"}]}}]}')
  if (study%ask(trial)) call trial%release()
  do while (study%ask(trial))
    if (trial%id() == 2) then
      call trial%fail("diverged   ")
      cycle
    end if
    call trial%set("double", trial%number("x"))
    call trial%set("single", 0.25)
    call trial%set("curve", [0.25, 0.5])
    call trial%set("whole", int(trial%integer("n")*trial%replicates()))
    call trial%set("label", trial%text("kind"))
    call trial%set("flag", .not. trial%stopped())
    if (name == "misspelt") print *, trial%number("y")
    call trial%tell()
  end do
  call study%close()
end program
