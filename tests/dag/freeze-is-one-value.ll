; Every user of a freeze sees one value, also where its operand turns out to be undefined only in the back end. Each
; function stores the value before and after a call that changes every scratch register.
@first = global [4 x i64] zeroinitializer, align 32
@second = global [4 x i64] zeroinitializer, align 32
@noise = global i64 81985529216486895
@yes = global i1 true
@text = constant [10 x i8] c"%ld %f %f\00"
@buffer = global [1000 x i8] zeroinitializer

declare i32 @sprintf(ptr, ptr, ...)

define void @scramble() noinline {
  %old = load volatile i64, ptr @noise
  %new = mul i64 %old, 6364136223846793005
  store volatile i64 %new, ptr @noise
  %a = sitofp i64 %new to double
  %b = uitofp i64 %old to double
  call i32 (ptr, ptr, ...) @sprintf(ptr @buffer, ptr @text, i64 %new, double %a, double %b)
  ret void
}

define void @from_another_block(i64 %x) noinline {
entry:
  %shifted = shl i64 %x, 70
  %go = load volatile i1, ptr @yes
  br i1 %go, label %use, label %done
use:
  %fixed = freeze i64 %shifted
  store volatile i64 %fixed, ptr @first
  call void @scramble()
  store volatile i64 %fixed, ptr @second
  br label %done
done:
  ret void
}

define void @half_of_a_vector(i64 %x) noinline {
  %vector = insertelement <4 x i64> poison, i64 %x, i32 0
  %fixed = freeze <4 x i64> %vector
  store volatile <4 x i64> %fixed, ptr @first
  call void @scramble()
  store volatile <4 x i64> %fixed, ptr @second
  ret void
}

define void @lane_found_late(double %x) noinline {
  %vector = insertelement <2 x double> poison, double %x, i32 0
  %lane = extractelement <2 x double> %vector, i32 1
  %fixed = freeze double %lane
  store volatile double %fixed, ptr @first
  call void @scramble()
  store volatile double %fixed, ptr @second
  ret void
}

define void @through_a_phi() noinline {
entry:
  br label %use
use:
  %nothing = phi double [poison, %entry], [%nothing, %use]
  %fixed = freeze double %nothing
  store volatile double %fixed, ptr @first
  call void @scramble()
  store volatile double %fixed, ptr @second
  %stop = load volatile i1, ptr @yes
  br i1 %stop, label %done, label %use
done:
  ret void
}

define void @single_predecessor() noinline {
entry:
  br label %use
use:
  %nothing = phi double [poison, %entry]
  %fixed = freeze double %nothing
  store volatile double %fixed, ptr @first
  call void @scramble()
  store volatile double %fixed, ptr @second
  ret void
}

define void @vector_from_another_block(<2 x i64> %x) noinline {
entry:
  %shifted = shl <2 x i64> %x, splat (i64 70)
  %go = load volatile i1, ptr @yes
  br i1 %go, label %use, label %done
use:
  %fixed = freeze <2 x i64> %shifted
  store volatile <2 x i64> %fixed, ptr @first
  call void @scramble()
  store volatile <2 x i64> %fixed, ptr @second
  br label %done
done:
  ret void
}

define i32 @differs(i32 %status, i32 %bit) noinline {
  %a = load volatile i256, ptr @first
  %b = load volatile i256, ptr @second
  store volatile i256 0, ptr @first
  store volatile i256 0, ptr @second
  call void @scramble()
  %wrong = icmp ne i256 %a, %b
  %own = select i1 %wrong, i32 %bit, i32 0
  %all = or i32 %status, %own
  ret i32 %all
}

define i32 @main() {
  call void @from_another_block(i64 5)
  %s1 = call i32 @differs(i32 0, i32 1)
  call void @half_of_a_vector(i64 5)
  %s2 = call i32 @differs(i32 %s1, i32 2)
  call void @lane_found_late(double 5.0)
  %s3 = call i32 @differs(i32 %s2, i32 4)
  call void @through_a_phi()
  %s4 = call i32 @differs(i32 %s3, i32 8)
  call void @single_predecessor()
  %s5 = call i32 @differs(i32 %s4, i32 16)
  call void @vector_from_another_block(<2 x i64> splat (i64 5))
  %s6 = call i32 @differs(i32 %s5, i32 32)
  ret i32 %s6
}
