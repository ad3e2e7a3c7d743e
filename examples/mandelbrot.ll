; Draws the Mandelbrot set in the terminal.
;
;   limpid run examples/mandelbrot.ll
;   limpid explain examples/mandelbrot.ll -o report.html

@shades = private unnamed_addr constant [16 x i8] c"  ..,,::;;++**##"

declare i32 @putchar(i32)

; How many steps z = z * z + c takes to leave the circle of radius 2, up to %limit.
define internal i32 @escape_time(double %c.re, double %c.im, i32 %limit) {
entry:
  br label %step

step:
  %count = phi i32 [ 0, %entry ], [ %count.next, %inside ]
  %re = phi double [ 0.0, %entry ], [ %re.next, %inside ]
  %im = phi double [ 0.0, %entry ], [ %im.next, %inside ]
  %re.squared = fmul double %re, %re
  %im.squared = fmul double %im, %im
  %norm = fadd double %re.squared, %im.squared
  %escaped = fcmp ogt double %norm, 4.0
  br i1 %escaped, label %done, label %inside

inside:
  %difference = fsub double %re.squared, %im.squared
  %re.next = fadd double %difference, %c.re
  %product = fmul double %re, %im
  %doubled = fadd double %product, %product
  %im.next = fadd double %doubled, %c.im
  %count.next = add i32 %count, 1
  %gave.up = icmp eq i32 %count.next, %limit
  br i1 %gave.up, label %done, label %step

done:
  %time = phi i32 [ %count, %step ], [ %limit, %inside ]
  ret i32 %time
}

; The set itself is solid, and the points around it are darker the longer they took.
define internal i32 @shade(i32 %time, i32 %limit) {
  %index = call i32 @llvm.umin.i32(i32 %time, i32 15)
  %place = getelementptr i8, ptr @shades, i32 %index
  %byte = load i8, ptr %place
  %letter = zext i8 %byte to i32
  %in.set = icmp eq i32 %time, %limit
  %shown = select i1 %in.set, i32 64, i32 %letter
  ret i32 %shown
}

define i32 @main() {
entry:
  br label %row

row:
  %y = phi i32 [ -14, %entry ], [ %y.next, %row.end ]
  %y.real = sitofp i32 %y to double
  %c.im = fdiv double %y.real, 12.0
  br label %column

column:
  %x = phi i32 [ -57, %row ], [ %x.next, %column ]
  %x.real = sitofp i32 %x to double
  %c.re = fdiv double %x.real, 27.0
  %time = call i32 @escape_time(double %c.re, double %c.im, i32 500)
  %letter = call i32 @shade(i32 %time, i32 500)
  call i32 @putchar(i32 %letter)
  %x.next = add i32 %x, 1
  %more.columns = icmp slt i32 %x.next, 21
  br i1 %more.columns, label %column, label %row.end

row.end:
  call i32 @putchar(i32 10)
  %y.next = add i32 %y, 1
  %more.rows = icmp sle i32 %y.next, 14
  br i1 %more.rows, label %row, label %done

done:
  ret i32 0
}

declare i32 @llvm.umin.i32(i32, i32)
