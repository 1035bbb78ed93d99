package stdio

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A processTree is a job object, which holds the child and all that it starts.
type processTree struct {
	job windows.Handle
}

// startTree starts the child suspended, so that it is in the job before it can start another process.
// The job ends with this process. A child that prompts shares our console, and is not stopped for it.
func startTree(cmd *exec.Cmd, _ func()) (*processTree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP,
		HideWindow:    true,
	}
	if err := quoteIfBatchFile(cmd); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	tree := &processTree{job}
	if err := cmd.Start(); err != nil {
		tree.release()
		return nil, err
	}
	if err := tree.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		tree.release()
		return nil, err
	}
	return tree, nil
}

// quoteIfBatchFile runs a batch file, as npx is, with the quoting that cmd.exe needs.
func quoteIfBatchFile(cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	program, err := resolveProgram(cmd.Path, cmd.Dir, exec.LookPath)
	if err != nil {
		return err
	}
	cmd.Path = program // what runs is what was judged
	if !isBatchFile(program) {
		return nil
	}
	cmd.SysProcAttr.CmdLine, err = batchCommandLine(program, cmd.Args[1:])
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	return err
}

func (t *processTree) adopt(pid uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	err = windows.AssignProcessToJobObject(t.job, process)
	if err := errors.Join(err, windows.CloseHandle(process)); err != nil {
		return err
	}
	return resume(pid)
}

// resume finds the one thread of a suspended process, since os/exec does not keep its handle.
func resume(pid uint32) (err error) {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, windows.CloseHandle(threads)) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	err = windows.Thread32First(threads, &entry)
	for err == nil && entry.OwnerProcessID != pid {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

// findEscaped has nothing to do: no process can leave the job.
func (t *processTree) findEscaped() {}

// terminate kills, as Windows has no gentler signal for a program without a console of ours.
func (t *processTree) terminate() { t.kill() }
func (t *processTree) kill()      { _ = windows.TerminateJobObject(t.job, 1) }
func (t *processTree) release()   { _ = windows.CloseHandle(t.job) }

// nonblockingWriter writes nothing, as anonymous pipes always block on Windows.
func nonblockingWriter(*os.File) func([]byte) int { return writeNothing }
