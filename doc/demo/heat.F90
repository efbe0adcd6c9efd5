! Heats a rod at three powers. Built without -DFIX, it gives the first answer three times.
module rod
  implicit none
  integer, parameter :: cells = 4096
contains
  real(8) function solve(heater)
    real(8), intent(in) :: heater(:)
    real(8) :: total
    integer :: i

    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, cells
      total = total + heater(i)
    end do
    solve = total / cells
  end function
end module

program heat
  use rod
  implicit none
  real(8), allocatable :: heater(:)
  integer :: round

  allocate(heater(cells))
  do round = 0, 2
    heater = 2**round
    !$omp target enter data map(to: heater)
    print '(a, i0, a, f0.1)', 'power ', 2**round, ': ', solve(heater)
#ifdef FIX
    !$omp target exit data map(release: heater)
#endif
  end do
end program
