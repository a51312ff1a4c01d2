"use strict";(self.rspackChunkjazzlab=self.rspackChunkjazzlab||[]).push([[1],{22(r,e,o){var a=o(23),t=o.n(a),n=o(24),i=(o.n(n))()(t());i.push([r.id,`.jazzlab-Course {
  display: flex;
  flex-direction: column;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

.jazzlab-Course-bar {
  display: flex;
  flex-wrap: wrap;
  gap: 6px;
  padding: 6px 8px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
}

.jazzlab-Course-bar button {
  padding: 2px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: 3px;
  background: var(--jp-layout-color2);
  color: inherit;
  cursor: pointer;
}

.jazzlab-Course-status:not(:empty) {
  padding: 6px 8px;
  background: rgba(33, 150, 243, 0.14);
  overflow-wrap: anywhere;
  white-space: pre-line;
}

.jazzlab-Course-progress {
  overflow: auto;
  padding: 8px;
}
`,""]),o.d(e,{},{A:i})},25(r,e,o){var a=o(23),t=o.n(a),n=o(24),i=(o.n(n))()(t());i.push([r.id,`.jazzlab-Goals {
  display: flex;
  flex-direction: column;
  --jp-code-font-size: 12px;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

/* Room for the two programs of a relational goal. */
.jazzlab-Goals.jazzlab-mod-opensWide {
  min-width: min(40vw, 620px) !important;
}

.jazzlab-Goals-bar {
  display: flex;
  gap: 6px;
  align-items: center;
  padding: 6px 8px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
}

.jazzlab-Goals-bar button {
  padding: 2px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: 3px;
  background: var(--jp-layout-color2);
  color: inherit;
  cursor: pointer;
}

.jazzlab-Goals-place {
  margin-left: auto;
  color: var(--jp-ui-font-color2);
}

.jazzlab-Goals-note:not(:empty) {
  padding: 6px 8px;
  background: rgba(255, 152, 0, 0.18);
}

.jazzlab-Goals-goal {
  overflow: auto;
  padding: 8px;
}

.jazzlab-sentence {
  background: rgba(76, 175, 80, 0.22);
}

.jazzlab-sentence-failed {
  background: rgba(244, 67, 54, 0.22);
}
`,""]),o.d(e,{},{A:i})},24(r){r.exports=function(r){var e=[];return e.toString=function(){return this.map(function(e){var o="",a=void 0!==e[5];return e[4]&&(o+="@supports (".concat(e[4],") {")),e[2]&&(o+="@media ".concat(e[2]," {")),a&&(o+="@layer".concat(e[5].length>0?" ".concat(e[5]):""," {")),o+=r(e),a&&(o+="}"),e[2]&&(o+="}"),e[4]&&(o+="}"),o}).join("")},e.i=function(r,o,a,t,n){"string"==typeof r&&(r=[[null,r,void 0]]);var i={};if(a)for(var s=0;s<this.length;s++){var l=this[s][0];null!=l&&(i[l]=!0)}for(var c=0;c<r.length;c++){var p=[].concat(r[c]);a&&i[p[0]]||(void 0!==n&&(void 0===p[5]||(p[1]="@layer".concat(p[5].length>0?" ".concat(p[5]):""," {").concat(p[1],"}")),p[5]=n),o&&(p[2]&&(p[1]="@media ".concat(p[2]," {").concat(p[1],"}")),p[2]=o),t&&(p[4]?(p[1]="@supports (".concat(p[4],") {").concat(p[1],"}"),p[4]=t):p[4]="".concat(t)),e.push(p))}},e}},23(r){r.exports=function(r){return r[1]}},16(r){var e=[];function o(r){for(var o=-1,a=0;a<e.length;a++)if(e[a].identifier===r){o=a;break}return o}function a(r,a){for(var t={},n=[],i=0;i<r.length;i++){var s=r[i],l=a.base?s[0]+a.base:s[0],c=t[l]||0,p="".concat(l," ").concat(c);t[l]=c+1;var d=o(p),u={css:s[1],media:s[2],sourceMap:s[3],supports:s[4],layer:s[5]};if(-1!==d)e[d].references++,e[d].updater(u);else{var f=function(r,e){var o=e.domAPI(e);return o.update(r),function(e){e?(e.css!==r.css||e.media!==r.media||e.sourceMap!==r.sourceMap||e.supports!==r.supports||e.layer!==r.layer)&&o.update(r=e):o.remove()}}(u,a);a.byIndex=i,e.splice(i,0,{identifier:p,updater:f,references:1})}n.push(p)}return n}r.exports=function(r,t){var n=a(r=r||[],t=t||{});return function(r){r=r||[];for(var i=0;i<n.length;i++){var s=o(n[i]);e[s].references--}for(var l=a(r,t),c=0;c<n.length;c++){var p=o(n[c]);0===e[p].references&&(e[p].updater(),e.splice(p,1))}n=l}}},18(r){var e={};r.exports=function(r,o){var a=function(r){if(void 0===e[r]){var o=document.querySelector(r);if(window.HTMLIFrameElement&&o instanceof window.HTMLIFrameElement)try{o=o.contentDocument.head}catch(r){o=null}e[r]=o}return e[r]}(r);if(!a)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");a.appendChild(o)}},20(r){r.exports=function(r){var e=document.createElement("style");return r.setAttributes(e,r.attributes),r.insert(e,r.options),e}},19(r,e,o){r.exports=function(r){var e=o.nc;e&&r.setAttribute("nonce",e)}},17(r){r.exports=function(r){if("u"<typeof document)return{update:function(){},remove:function(){}};var e=r.insertStyleElement(r);return{update:function(o){var a,t,n;a="",o.supports&&(a+="@supports (".concat(o.supports,") {")),o.media&&(a+="@media ".concat(o.media," {")),(t=void 0!==o.layer)&&(a+="@layer".concat(o.layer.length>0?" ".concat(o.layer):""," {")),a+=o.css,t&&(a+="}"),o.media&&(a+="}"),o.supports&&(a+="}"),(n=o.sourceMap)&&"u">typeof btoa&&(a+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),r.styleTagTransform(a,e,r.options)},remove:function(){var r;null===(r=e).parentNode||r.parentNode.removeChild(r)}}}},21(r){r.exports=function(r,e){if(e.styleSheet)e.styleSheet.cssText=r;else{for(;e.firstChild;)e.removeChild(e.firstChild);e.appendChild(document.createTextNode(r))}}},15(r,e,o){var a=o(16),t=o.n(a),n=o(17),i=o.n(n),s=o(18),l=o.n(s),c=o(19),p=o.n(c),d=o(20),u=o.n(d),f=o(21),b=o.n(f),v=o(22),m={};m.styleTagTransform=b(),m.setAttributes=p(),m.insert=l().bind(null,"head"),m.domAPI=i(),m.insertStyleElement=u(),t()(v.A,m),v.A&&v.A.locals&&v.A.locals;var h=o(25),g={};g.styleTagTransform=b(),g.setAttributes=p(),g.insert=l().bind(null,"head"),g.domAPI=i(),g.insertStyleElement=u(),t()(h.A,g),h.A&&h.A.locals&&h.A.locals}}]);