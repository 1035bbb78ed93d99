package stdio

import (
	"os"
	"syscall"
	"unsafe"
)

// unreadProbe returns a function that reports whether bytes written to pipe are still in it.
func unreadProbe(pipe *os.File) func() bool {
	raw, _ := pipe.SyscallConn() // fails only for a nil file
	return func() bool {
		var waiting int32 // stays 0 once the pipe is closed
		_ = raw.Control(func(fd uintptr) {
			_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCINQ, uintptr(unsafe.Pointer(&waiting)))
		})
		return waiting > 0
	}
}
