import { importFrom, LOSSLESS_TEXT, patched } from "./patch.ts";

/** test/process/git-files.test.ts shows each change. */
export const patchedJustGit = patched(
  "just-git",
  /just-git[\\/]dist[\\/]index\.js$/,
  [LOSSLESS_TEXT, importFrom("src/workspace/git/unpacking.ts", "unpackWithinLimit")],
  [
    {
      why: "A checkout drops the executable bit",
      find: "catch{}await e.fs.writeFile(r,n.content)}}",
      put: "catch{}await e.fs.writeFile(r,n.content);if(t.mode!=null)await e.fs.chmod(r,t.mode==33261||t.mode=='100755'?493:420)}}",
    },
    {
      why: "A change of that bit alone goes unnoticed",
      find: "await Kn(e.fs,i)!==s.hash&&n.push(",
      put: "(a.isFile&&_h(a.mode)!==s.mode||await Kn(e.fs,i)!==s.hash)&&n.push(",
    },
    {
      why: "A switch skips a file whose mode alone differs, so the next commit would undo the change",
      find: 'case"KEEP":{let d=a.get(c);',
      put: `case"KEEP":{let d=a.get(c);
        if(d&&d.hash===l.remoteHash&&l.remoteMode!==l.headMode&&/^100/.test(l.remoteMode)){
          d={...d,mode:parseInt(l.remoteMode,8)};r.updateWorktree&&s.push({path:c,type:"chmod",mode:d.mode})}`,
    },
    {
      why: "So does a three-way merge",
      find: "mode:u.mode}:null,g=(l?1:0)",
      put: `mode:u.mode}:null,
        mergedMode=[h,m,p].every(side=>/^100/.test(side?.mode))&&(m.mode=p.mode=m.mode===h.mode?p.mode:m.mode),g=(l?1:0)`,
    },
    {
      why: "That change must reach the file",
      find: 'o.type==="checkout"&&o.hash&&await ut',
      put: 'o.type==="chmod"?await e.fs.chmod(s,o.mode&511):o.type==="checkout"&&o.hash&&await ut',
    },
    {
      why: "`add` fails on a submodule, and on a folder that has taken a file's place",
      find: "c.add(f.path);let l=D(i,f.path);if(await e.fs.exists(l)){",
      put: "c.add(f.path);if(f.mode===57344)continue;let l=D(i,f.path);if(await e.fs.exists(l)&&!(await pt(e.fs,l)).isDirectory){",
    },
    {
      why: "`add` takes a name such as [id].tsx for a pattern, and so never resolves its conflict",
      find: "for(let p of f)mr(p)?",
      put: "for(let p of f)mr(p)&&!l.entries.some(E=>E.path===st(a,Gt(r.cwd,p)))?",
    },
    {
      why: "A link such as ../shared fails a checkout. In a workspace, no link leads outside the project",
      find: "if(!hc(s))throw new Error(`refusing to create symlink",
      put: "if(!1)throw new Error(`refusing to create symlink",
    },
    {
      why: "A small pack can unpack to more than an isolate's memory",
      find: "await vc(e.subarray(t),s);",
      put: "await unpackWithinLimit(e,{offset:n,type:o,size:s},()=>vc(e.subarray(t),s));",
    },
  ],
);
