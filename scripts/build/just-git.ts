import { importFrom, LOSSLESS_TEXT, patched } from "./patch.ts";

/** test/process/git-files.test.ts shows each change. */
export const patchedJustGit = patched(
  "just-git",
  /just-git[\\/]dist[\\/]index\.js$/,
  [
    LOSSLESS_TEXT,
    importFrom("src/workspace/git/unpacking.ts", "unpackWithinLimit"),
    importFrom("src/protocol/env-file.ts", "isEnvFile"),
  ],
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
      why: "`add` fails on a submodule or a folder in a file's place, and would delete an env file",
      find: "c.add(f.path);let l=D(i,f.path);if(await e.fs.exists(l)){",
      put: "c.add(f.path);if(f.mode===57344||isEnvFile(f.path))continue;let l=D(i,f.path);if(await e.fs.exists(l)&&!(await pt(e.fs,l)).isDirectory){",
    },
    {
      why: "`add` takes a name such as [id].tsx for a pattern, and so never resolves its conflict",
      find: "for(let p of f)mr(p)?",
      put: "for(let p of f)mr(p)&&!l.entries.some(E=>E.path===st(a,Gt(r.cwd,p)))?",
    },
    {
      why: "A repository may hold an env file and a project never does, so its absence is no change",
      find: "if(s.stage!==0||zn(s.mode))continue;",
      put: "if(s.stage!==0||zn(s.mode)||isEnvFile(s.path))continue;",
    },
    {
      why: "The summary after a merge or a commit reads a submodule's commit, which is not here",
      find: "async function sr(e,t,n){",
      put: 'async function sr(e,t,n){t=t.filter(a=>a.oldMode!=="160000"&&a.newMode!=="160000");',
    },
    {
      why: "A checkout writes a file before it deletes the folder that is in its place",
      find: "let n=e.workTree,r=[];for(let o of t){if(!cr(o.path))",
      put: 'let n=e.workTree,r=[];for(let o of t.toSorted((a,b)=>(b.type==="delete")-(a.type==="delete"))){if(!cr(o.path))',
    },
    {
      why: "A folder of refs is read as a ref",
      find: "async readRef(t){let n=D(this.gitDir,t);if(await this.fs.exists(n)){",
      put: "async readRef(t){let n=D(this.gitDir,t);if(await this.fs.exists(n)&&(await this.fs.stat(n)).isFile){",
    },
    {
      why: "A fetch prunes last, so a branch a/b cannot follow a branch a",
      find: "let S=await Gn(e,s),{refLines:T",
      put: `if(r)for(let{name}of await ye(e,"refs/remotes/"+t))
        if(!name.endsWith("/HEAD")&&!m.some(ref=>ref.name===name.replace("refs/remotes/"+t,"refs/heads")))await me(e,name);
        let S=await Gn(e,s),{refLines:T`,
    },
    {
      why: "A given message loses its lines that start with #",
      find: "if(g!==void 0&&(g=Tt(g),!g))",
      put: 'if(g!==void 0&&(g=Tt(g.replace(/^#/gm,"\\0#")).replaceAll("\\0",""),!g))',
    },
    {
      why: "`checkout .` fails without `--`",
      find: "if(i.workTree){let u=await V(i),h=Vs(u,a);",
      put: "if(i.workTree)return Oo(i,[a],ht(i,r.cwd));{let u=await V(i),h=Vs(u,a);",
    },
    {
      why: "A repository in a subfolder fails every commit",
      find: 'let i=[],a=await e.fs.readdir(t);for(let c of a){if(n===""&&c===".git")',
      put: 'let i=[],a=await e.fs.readdir(t);for(let c of a){if(c===".git")',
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
