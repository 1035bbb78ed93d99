package stdio

import (
	"os"
	"testing"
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
