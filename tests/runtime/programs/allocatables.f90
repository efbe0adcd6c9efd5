! Serial regions over allocatables. The host's values show that the device has its own copies.
program allocatables
  implicit none
  integer, allocatable :: a(:), m(:, :)
  integer :: i, total

  allocate(a(3:10), m(2, 3))
  a = 1
  m = 2
  !$omp target map(tofrom: a) map(to: m)
  do i = 3, 10
    a(i) = i + m(2, 3)
  end do
  m(1, 1) = 0
  !$omp end target
  print '(3(i0, 1x))', a(3), a(10), m(1, 1)

  !$omp target enter data map(to: a)
  a(4) = -1
  !$omp target map(tofrom: a) map(from: total)
  total = a(4) + ubound(a, 1)
  a(5) = 50
  !$omp end target
  print '(2(i0, 1x))', total, a(5)
  !$omp target exit data map(from: a)
  print '(2(i0, 1x))', a(4), a(5)

  deallocate(a)
  allocate(a(100))
  a = 3
  !$omp target map(tofrom: a)
  a(100) = a(100) + ubound(a, 1)
  !$omp end target
  print '(i0)', a(100)
  deallocate(a, m)
end program
