;; What quickjs.ts adds to QuickJS. src/sandbox/instance.ts is the host's side of it.

(global $fuel (export "fuel") (mut i32) (i32.const 0x7fffffff))
(global $length (mut i32) (i32.const 0))
(export "stackPointer" (global $global$0))

;; The guest that runs now, and how much more it may allocate.
(global $owner (export "owner") (mut i32) (i32.const 0))
(global $room (export "room") (mut i32) (i32.const 0x7fffffff))

;; dlmalloc keeps a block's size in the word before it, with flags in the low bits. The size includes that word.
(func $sizeOf (param $block i32) (result i32)
  (i32.and (i32.load (i32.sub (local.get $block) (i32.const 4))) (i32.const -8)))

;; Each block is four bytes longer than was asked for, and ends with its owner.
(func $own (param $block i32) (result i32)
  (local $size i32)
  (local.set $size (i32.and (i32.load (i32.sub (local.get $block) (i32.const 4))) (i32.const -8)))
  (i32.store (i32.sub (i32.add (local.get $block) (local.get $size)) (i32.const 8)) (global.get $owner))
  (global.set $room (i32.sub (global.get $room) (local.get $size)))
  (local.get $block))

(func $fits (param $bytes i32) (param $returned i32) (result i32)
  (i64.le_s
    (i64.extend_i32_u (local.get $bytes))
    (i64.extend_i32_s (i32.add (global.get $room) (local.get $returned)))))

(func $ownedMalloc (export "v") (param $bytes i32) (result i32)
  (local $block i32)
  (loop $again
    (if (call $fits (local.get $bytes) (i32.const 0))
      (then
        (if (local.tee $block (call $malloc (i32.add (local.get $bytes) (i32.const 4))))
          (then (return (call $own (local.get $block)))))
        (br_if $again (call $makeRoom (local.get $bytes))))))
  (call $refused)
  (i32.const 0))

;; QuickJS passes it neither a null block nor a size of 0.
(func $ownedRealloc (param $old i32) (param $bytes i32) (result i32)
  (local $block i32)
  (local $before i32)
  (local.set $before (call $sizeOf (local.get $old)))
  (loop $again
    (if (call $fits (local.get $bytes) (local.get $before))
      (then
        (if (local.tee $block (call $realloc (local.get $old) (i32.add (local.get $bytes) (i32.const 4))))
          (then
            (global.set $room (i32.add (global.get $room) (local.get $before)))
            (return (call $own (local.get $block)))))
        (br_if $again (call $makeRoom (local.get $bytes))))))
  (call $refused)
  (i32.const 0))

(func $ownedFree (export "M") (param $block i32)
  (if (local.get $block)
    (then
      (global.set $room (i32.add (global.get $room) (call $sizeOf (local.get $block))))
      (call $free (local.get $block)))))

(export "free" (func $free))
