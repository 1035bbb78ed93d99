package stdio

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUnreadProbe(t *testing.T) {
	theirs, ours, err := os.Pipe()
	check(t, err)
	defer closeAll(theirs, ours)
	unread := unreadProbe(ours)

	_, err = ours.WriteString("x")
	check(t, err)
	before := unread()
	_, err = theirs.Read(make([]byte, 1))
	check(t, err)
	if after := unread(); !before || after {
		t.Errorf("unread before the read: %v, and after it: %v", before, after)
	}
}

func TestAPipeWidensOnlyOnceItHasBeenFull(t *testing.T) {
	ours, theirs, err := os.Pipe()
	check(t, err)
	defer closeAll(ours, theirs)
	size := func() int {
		bytes, err := unix.FcntlInt(theirs.Fd(), unix.F_GETPIPE_SZ, 0)
		check(t, err)
		return bytes
	}
	if size() != defaultPipeSize {
		t.Skipf("pipes hold %d bytes here", size())
	}
	reader, buffer := widening(ours), make([]byte, defaultPipeSize)
	for _, step := range []struct{ sent, want int }{{100, defaultPipeSize}, {defaultPipeSize, widePipeSize}} {
		_, err = theirs.Write(buffer[:step.sent])
		check(t, err)
		n, err := reader.Read(buffer)
		if n != step.sent || err != nil || size() != step.want {
			t.Errorf("read %d of %d bytes, %v; the pipe holds %d, want %d", n, step.sent, err, size(), step.want)
		}
	}
}
