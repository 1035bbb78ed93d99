package stdio

import (
	"io"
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

const (
	defaultPipeSize = 64 << 10
	// widePipeSize is modest, since Linux lets all of a user's pipes together hold 64 MiB.
	widePipeSize = 256 << 10
)

// widening returns a reader of pipe that enlarges it once a child has filled it. A large reply then
// takes fewer turns between the two processes, and a child with small replies costs nothing.
func widening(pipe *os.File) io.Reader { return &wideningReader{pipe: pipe} }

type wideningReader struct {
	pipe    *os.File
	widened bool
}

func (r *wideningReader) Read(p []byte) (int, error) {
	n, err := r.pipe.Read(p)
	if n >= defaultPipeSize && !r.widened {
		r.widened = true
		raw, _ := r.pipe.SyscallConn() // fails only for a nil file
		_ = raw.Control(func(fd uintptr) {
			// Past the user's limit this fails, and the pipe works as before.
			_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_SETPIPE_SZ, widePipeSize)
		})
	}
	return n, err
}
