; Zeros take no room in the file, so only the constant is past the limit.
; FAIL: llc -filetype=obj
; CHECK: in @constant: the code and initialized data are larger than the limit of 1073741824 bytes

@zeros = global [1099511627776 x i8] zeroinitializer
@constant = constant [1099511627776 x i8] zeroinitializer
