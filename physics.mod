!mod$ v1 sum:cdd03a9a109ee471
module physics
real(8)::scale
contains
function scaled(x)
real(8),intent(in)::x
real(8)::scaled
end
end
