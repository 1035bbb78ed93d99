package codec

import (
	"runtime"
	"strings"
	"testing"
)

func TestKeepingAShortListKeepsLittleElse(t *testing.T) {
	text := `[["x","y"],["` + strings.Repeat(strings.Repeat("L", 1000)+`","`, 100) + `"]]`
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	kept := make([][]string, 200)
	before := heap()
	for i := range kept {
		lists, _ := decodeAs[[][]string](text)
		kept[i] = lists[0]
	}
	if each := (heap() - before) / int64(len(kept)); each > 2*arenaSize || len(kept[0]) != 2 {
		t.Errorf("keeping %v holds %d bytes", kept[0], each)
	}
}

func TestALoneSurrogateSparesThePairsAfterIt(t *testing.T) {
	const text, want = `"a\ude00\ud83d\ude00\ud83d\ud83d\ude01"`, "a\ufffd\U0001f600\ufffd\U0001f601"
	got, err := decodeAs[map[string]string]("{" + text + ":" + text + "}")
	if err != nil || got[want] != want {
		t.Errorf("got %+q, %v", got, err)
	}
}
