! Teams, threads, loops and reductions on the device. Each check stops with a number of its own.
module checks
  use omp_lib
  implicit none
  integer, parameter :: n = 1003
contains
  subroutine expect(holds, number)
    logical, intent(in) :: holds
    integer, intent(in) :: number
    if (.not. holds) error stop number
  end subroutine

  subroutine threads_share_a_loop(wanted, is_parallel)
    integer, intent(in) :: wanted
    logical, intent(in) :: is_parallel
    integer :: thread(n), i, last, count
    count = merge(wanted, 1, is_parallel)
    !$omp target parallel do num_threads(wanted) if(parallel: is_parallel) lastprivate(last) &
    !$omp map(from: thread, last)
    do i = 1, n
      thread(i) = omp_get_thread_num()
      last = i
    end do
    call expect(last == n, 1)
    call expect(all([(abs(sum(merge(1, 0, thread == i)) - n / count) <= 1, i = 0, count - 1)]), 2)
  end subroutine

  subroutine teams_share_a_loop(wanted)
    integer, intent(in) :: wanted
    integer :: team(n), runs(n), teams, threads, limit, i
    runs = 0
    threads = 0
    !$omp target teams distribute parallel do num_teams(wanted) thread_limit(2) num_threads(5) &
    !$omp map(from: team, teams, limit) map(tofrom: runs) reduction(max: threads)
    do i = 1, n
      team(i) = omp_get_team_num()
      runs(i) = runs(i) + 1
      threads = max(threads, omp_get_num_threads())
      if (i == 1) teams = omp_get_num_teams()
      if (i == 1) limit = omp_get_thread_limit()
    end do
    call expect(all(runs == 1) .and. teams == wanted .and. threads == 2 .and. limit == 2, 3)
    call expect(team(1) == 0 .and. team(n) == min(wanted, n) - 1, 4)
  end subroutine

  subroutine each_team_runs_the_region
    integer :: count
    count = 0
    !$omp target teams num_teams(7) reduction(+: count)
    count = count + 1
    !$omp end target teams
    call expect(count == 7, 5)
  end subroutine

  ! A thread of the second loop reads what the slowest thread of the first one writes.
  subroutine a_loop_ends_with_a_barrier
    integer :: first(4), second(4), i
    real(8) :: start
    first = 0
    !$omp target parallel num_threads(4) private(start) map(to: first) map(from: second)
    !$omp do
    do i = 1, 4
      start = omp_get_wtime()
      do while (i == 4 .and. omp_get_wtime() < start + 0.02)
      end do
      first(i) = i
    end do
    !$omp do
    do i = 1, 4
      second(i) = first(5 - i)
    end do
    !$omp end target parallel
    call expect(all(second == [4, 3, 2, 1]), 6)
  end subroutine

  subroutine sum_up(rows)
    integer(8), intent(in) :: rows
    integer(8) :: total, i, j
    total = 0
    !$omp target teams distribute collapse(2) num_teams(3) reduction(+: total)
    do i = rows, 1, -1
      do j = 1, 10, 3
        total = total + i * j
      end do
    end do
    call expect(total == 11 * rows * (rows + 1), 7)
  end subroutine
end module

program parallelism
  use checks
  implicit none
  call threads_share_a_loop(3, .true.)
  call threads_share_a_loop(3, .false.)
  call teams_share_a_loop(1)
  call teams_share_a_loop(6)
  call teams_share_a_loop(n + 2)
  call each_team_runs_the_region
  call a_loop_ends_with_a_barrier
  call sum_up(0_8)
  call sum_up(100_8)

  ! One thread of a host's team: the kernel's reduction must not wait for the others.
  !$omp parallel num_threads(3)
  !$omp masked
  call sum_up(50_8)
  !$omp end masked
  !$omp end parallel
end program
